from boxexp.cli.main import main

main()
