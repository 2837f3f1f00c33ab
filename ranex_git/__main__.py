from ranex_git.cli.main import main

main()
