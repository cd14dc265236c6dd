"""Every path through one call of a subroutine and a claim about it, at fixed sizes."""
