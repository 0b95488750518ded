"""Language server and offline checker for ABL, the Agent Blueprint Language."""

__version__ = "0.1.0"
