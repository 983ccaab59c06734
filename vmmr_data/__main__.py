from vmmr_data.cli.app import main

main()
