from enrich_site.cli import main

main()
