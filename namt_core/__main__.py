from namt_core.cli import main

main()
