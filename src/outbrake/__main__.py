from outbrake.cli import main

main()
