from topiccheck.cli.commands import main

main()
