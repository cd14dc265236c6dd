"""The calls of LSVEE's subroutines, as their claims see them. Each formula has its own copy here."""
