"""What reaches the user: replies, rich content, languages, voice and SIP."""

from abl_lsp.rules.channels import (
    languages,
    locale_keys,
    reminders,
    replies,
    rich_content,
    sip_headers,
    sip_transfers,
    voice,
)

MODULES = (languages, locale_keys, reminders, replies, rich_content, sip_headers, sip_transfers, voice)
