from lsvee_checked.cli import main

main()
