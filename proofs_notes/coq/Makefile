# Builds every .v file here, or one with what it needs: make Paper/Theorem1.vo
SOURCES := $(sort $(shell find . -name '*.v' | cut -c3-))

.PHONY: all clean
all: $(SOURCES:.v=.vo)

%.vo: %.v
	coqc -q -noglob -Q . Lsvee $<

.depend: $(SOURCES)
	coqdep -Q . Lsvee $(SOURCES) > $@

clean:
	find . \( -name '*.vo' -o -name '*.vo[ks]' -o -name '.*.aux' -o -name '.*.cache' -o -name .depend \) -delete

include .depend
