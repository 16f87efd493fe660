from unstarred_site.cli import main

main()
