from proteinreg.cli import main

main()
