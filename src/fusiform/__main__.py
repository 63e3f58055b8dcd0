from fusiform.cli import main

main()
