from leadfleet.cli import main

main()
