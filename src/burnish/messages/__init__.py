"""What burnish says, kept as templates and values until someone reads it."""

from burnish.messages.face import Face, speaking_to
from burnish.messages.language import LANGUAGES, current_language, speaking_in
from burnish.messages.message import Message, Words
from burnish.messages.terms import term
from burnish.messages.values import Joined, Names, Numbers, Option, Sentences

__all__ = [
    "LANGUAGES",
    "Face",
    "Joined",
    "Message",
    "Names",
    "Numbers",
    "Option",
    "Sentences",
    "Words",
    "current_language",
    "speaking_in",
    "speaking_to",
    "term",
]
