from qa_lightning.cli import main

main()
