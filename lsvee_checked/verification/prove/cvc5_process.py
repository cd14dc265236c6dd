"""A script: cvc5's answer to the SMT-LIB on standard input, or no answer after the seconds given.

cvc5 does not look at its own time limit inside a polynomial computation, and cannot be interrupted
there. So it gets a process of its own, which ends itself.
"""

import faulthandler
import sys


def main() -> None:
    import cvc5

    script = sys.stdin.buffer.read().decode()
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("nl-ext", "none")  # cylindrical coverings alone settle more of these steps
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "step")
    while not (command := parser.nextCommand()).isNull():
        sys.stdout.write(command.invoke(solver, parser.getSymbolManager()))


if __name__ == "__main__":
    main()
