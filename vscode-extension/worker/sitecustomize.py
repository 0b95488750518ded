"""Python runs this at its start in Pyodide, where every module comes from one zip file."""

import zipimport
from functools import lru_cache

# It is asked twice in a row for each module, the first time only for the file's name.
zipimport._get_module_code = lru_cache(maxsize=1)(zipimport._get_module_code)
