from abl_lsp.cli.main import run

run()
