from snnlearn.cli import main

main()
