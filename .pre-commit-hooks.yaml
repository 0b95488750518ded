# One process for all the files, since each would read the whole project.
- id: abl-check
  name: abl-lsp check
  description: Check ABL (Agent Blueprint Language) files.
  entry: abl-lsp check
  language: python
  files: (?i)\.(abl|abltest|agent\.yaml)$
  require_serial: true

- id: abl-fix
  name: abl-lsp check --fix
  description: Apply the safe fixes to ABL (Agent Blueprint Language) files, and check them.
  entry: abl-lsp check --fix
  language: python
  files: (?i)\.(abl|abltest|agent\.yaml)$
  require_serial: true

- id: abl-format
  name: abl-lsp format
  description: Format ABL (Agent Blueprint Language) files.
  entry: abl-lsp format
  language: python
  files: (?i)\.(abl|abltest)$
