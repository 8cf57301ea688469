from sqlfim.cli.main import main

main()
