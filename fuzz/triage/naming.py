"""Gives a diagnosed finding its id, says whether that is a known bug, and otherwise what it resembles.

"Known" hides a finding, so it takes the whole key. An id of format 1 rested on less, and so answers only for
the bug that had it first: in `corpus/`, or else in the campaign folder.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..checks.findings import Json, stable_id
from .identity import Identity, step_in
from .known import Known
from .shipped import cause_of, shipped


class Named(NamedTuple):
    id: str
    key: str
    aliases: Sequence[str] = ()

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.aliases]


class Naming:
    def __init__(self, release: str | None, listed: Mapping[str, Known] = {}, *, trusts_corpus: bool = True) -> None:
        """`listed` are the user's own known bugs."""
        self.release, self.listed, self.trusts_corpus = release, listed, trusts_corpus
        self.corpus = shipped(release)

    def home(self, key: str, stored: Iterable[Named]) -> Named | None:
        """The stored bug that a finding with this key belongs to."""
        cause = cause_of(key, self.release)
        return next((each for each in stored if cause in (each.id, cause_of(each.key, self.release))), None)

    def name(self, identity: Identity, stored: Sequence[Named] = (), home: Named | None = None) -> Named:
        """A stored bug keeps its id, and gains those that the finding would have had elsewhere or earlier."""
        own, home = stable_id(identity.key), home or self.home(identity.key, stored)
        others = [each for each in stored if not home or each.id != home.id]
        ids = [*self.corpus[own].ids] if own in self.corpus else [own]
        if identity.former and identity.former not in self.corpus:
            ids += [identity.former] * all(identity.former not in each.ids for each in others)
        taken = {each.id for each in others}
        id, *aliases = dict.fromkeys([*(home.ids if home else ()), *(each for each in ids if each not in taken)])
        return Named(id, identity.key, aliases)

    def known(self, bug: Named) -> Known | None:
        ours = self.corpus.get(stable_id(bug.key) if bug.key else bug.id) if self.trusts_corpus else None
        listed = next((self.listed[id] for id in bug.ids if id in self.listed), None)
        return listed or (ours and Known(ours.name, ours.link))

    def label(self, bug: Named) -> Json:
        known = self.known(bug)
        return {"known": known and known.name, "link": known and known.link}

    def resembles(self, identity: Identity, bug: Named, stored: Sequence[Named] = ()) -> list[str]:
        """The other bugs with the same guilty step, and any that format 1 would have taken it for."""

        def is_alike(ids: Sequence[str], keys: Iterable[str]) -> bool:
            step = step_in(identity.key)
            return identity.former in ids or (bool(step) and step in map(step_in, keys))

        if stable_id(identity.key) in self.corpus:
            return []
        names = [each.name for each in self.corpus.values() if is_alike(each.ids, each.keys)]
        own = [each for each in stored if each.id != bug.id and stable_id(each.key) not in self.corpus]
        return list(dict.fromkeys([*names, *(each.id for each in own if is_alike(each.ids, [each.key]))]))


def resemblance(fields: Json) -> str:
    """The note on a finding that is not known, or "" if it needs none."""
    others = ", ".join(fields.get("resembles", ()))
    return (
        f"It resembles {others}, but nothing shows that it is the same bug." if others and not fields["known"] else ""
    )
