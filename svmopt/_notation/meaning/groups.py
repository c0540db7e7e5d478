"""Samples and features in groups, rewritten so that each sample has one index.

In x_{it}, x_i^j or Σ_{i ∈ I_t}, i runs over the samples of one group. Here i comes to run over
all samples, and the group's letter becomes "the group of i". In ‖w_g‖, w_g is a block of w.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse

from svmopt._algebra import Name
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import SIZES, is_capital, vector_operands
from svmopt._notation.meaning.reach import bound_letters, free_letters, ranged_letter
from svmopt._notation.meaning.search import Reading
from svmopt._notation.meaning.tree import Meaning, Ref, letter_of, name_of, unwrapped
from svmopt._notation.syntax.nodes import Add, Chain, neighbouring_factors, relations_of
from svmopt._notation.tex.source import ReadingError

_CLASS_WORDS = re.compile(r"\b(class|classes|categor\w+|rank|grade|label)\b", re.IGNORECASE)
_SAMPLE_LETTERS = ("i", "n", "j")


@dataclass
class Grouping:
    """`letters` maps each letter that runs over groups to the one that the user binds, or to y.

    `counts` does the same for names such as the m of m_t, which count a group's members.
    `own_weights` renames each group's w_t, where the problem also has a common w.
    """

    variables: Collection[str]
    prose: str
    reading: Reading
    given: Collection[str] = ()
    letters: dict[str, str] = field(default_factory=dict)
    counts: dict[str, str] = field(default_factory=dict)
    own_weights: dict[str, str] = field(default_factory=dict)
    _members: set[str] = field(default_factory=set)
    _blocked: set[str] = field(default_factory=set)

    @property
    def _sizes(self) -> set[str]:
        return set(SIZES).difference(self.given, self.variables)

    def of(self, formulas: Sequence[Meaning]) -> list[Meaning]:
        nodes = list(tree.walk_all(formulas))
        self._names = {*map(name_of, nodes), *self.given}
        self._has_targets = any(name_of(node) in ("y", "Y") for node in nodes)
        self._vectors = [use for use in vector_operands(formulas) if isinstance(use, Ref)]
        # In Σ_{j=1}^{n_i}, j runs within the group i, whatever the two letters are.
        spans = (node.children for node in nodes if relations_of(node) == ("=", ".."))
        self._within = {(letter_of(s[0]), *free_letters(s[-1])) for s in spans}
        self._find_blocks(nodes, self._vectors)
        for node in nodes:
            self._find_groups(node)
        self._note_missing_groups([node for node in nodes if isinstance(node, Ref)])
        for letter in self.letters:
            ranges = (one for n in nodes if isinstance(n, tree.Binder) for one in n.ranges)
            own = {one for one in ranges if ranged_letter(one) == letter}
            if len(own) == 1 and ".." in relations_of(only := own.pop()):
                formulas = [_changed(f, partial(_with_range, only)) for f in formulas]
        return [self._rewritten(formula) for formula in formulas]

    def further(self, node: Meaning) -> Meaning:
        """Another formula, with the groups that the problem has."""
        self._vectors = [use for use in vector_operands([node]) if isinstance(use, Ref)]
        return self._rewritten(node)

    def _find_blocks(self, nodes: list[Meaning], vectors: list[Ref]) -> None:
        """‖w_g‖ where w is also a vector by itself, and Σ_g w_gᵀx_{ig}."""
        whole = {use.name for use in vectors if not use.indices and not is_capital(use.name)}
        pairs = neighbouring_factors(nodes)
        whole |= {letter_of(vector) for matrix, vector in pairs if letter_of(matrix) == "x"}
        whole -= {name_of(node) for node in nodes if "y" in map(name_of, tree.indices_of(node))}
        samples = {use.indices for use in vectors if use.name == "x"}
        memberships = (node.children for node in nodes if relations_of(node) == ("in",))
        of_samples = {g for i, among in memberships if (i,) in samples for g in free_letters(among)}
        # Nobody takes the norm of one entry, unless it is squared.
        squared = [unwrapped(node.base) for node in nodes if isinstance(node, tree.Power)]
        norms = (node for node in nodes if isinstance(node, tree.Norm))
        in_norms = [n.operand for n in norms if n.order in ("1", "infinity") or n not in squared]
        for use in (use for use in vectors if use.name in whole and len(use.indices) == 1):
            letter = (free_letters(use) or ["j"])[0]
            if letter in of_samples and use.name in self.variables:
                self.own_weights[use.name] = str(Name.of(use.name)._replace(mark="tilde"))
            elif (letter not in "ijk" or use in in_norms) and Name.of(use.name).base != "x":
                self._blocked.add(letter)
        for node in (node for node in nodes if isinstance(node, tree.Summation)):
            for x in (part for part in node.body.walk() if part in vectors and _is_grouped_x(part)):
                member, group = self._member_and_group(x)
                is_inner = member in free_letters(node) and group in bound_letters(node)
                if is_inner and group != "j":
                    self._blocked.add(group)

    def _find_groups(self, node: Meaning) -> None:
        match node:
            case Ref() if _is_grouped_x(node) and node in self._vectors:
                member, group = self._member_and_group(node)
                if group not in self._blocked:
                    self._members.add(member)
                    self._add(group, node.at)
            case Chain(["in"], [Ref(member, []), Ref(_, [Ref(letter, [])])]):  # i ∈ I_t
                self._members.add(member)
                self._add(letter, node.at)
            case Chain(["=" | "!="], [Ref(name, [_]), Ref(other)]) if name == other:
                if self._is_map(name):  # t_i = t, t_i = t_j
                    self.letters.setdefault(name, name)
            case Ref(_, indices) if self._has_targets:  # v_{t_i}
                maps = (one.name for one in indices if isinstance(one, Ref) and one.indices)
                self.letters |= {name: name for name in maps if self._is_map(name)}

    def _note_missing_groups(self, uses: list[Ref]) -> None:
        """Of a y_i or a ξ_i beside x_{it}."""
        pairs = (self._member_and_group(x) for x in self._vectors if _is_grouped_x(x))
        for member, group in (pair for pair in pairs if pair[1] in self.letters):
            for use in (use for use in uses if use.indices == (Ref(member),)):
                note = f"{use.name} has no index {group} here, and is read as if it had."
                self.reading.note("" if use.name in self.letters else note, use.at)

    def _member_and_group(self, use: Meaning) -> list[str]:
        """The two letters of x_{it} or x_i^j, the sample's first."""
        letters = sorted(free_letters(use), key=lambda one: (*_SAMPLE_LETTERS, one).index(one))
        return letters[::-1] if tuple(letters[::-1]) in self._within else letters

    def _is_map(self, name: str) -> bool:
        is_target = name == "y" or (name == "t" and not self._has_targets)
        return not is_target and name not in self.variables and len(name) == 1 and name.islower()

    def _add(self, letter: str, at: int) -> None:
        if letter in self.letters:
            return
        by_class = not self._has_targets and _CLASS_WORDS.search(self.prose)
        note = f"{letter} runs over the classes of the targets, in sort order." if by_class else ""
        self.reading.note(note, at)
        self.letters[letter] = "y" if by_class else letter

    def _group_of(self, letter: str, member: Meaning) -> Meaning:
        bound = self.letters[letter]
        if bound == "y":
            return Ref("y", (member,), at=member.at)
        return tree.GroupOf(bound, member, at=member.at)

    def _is_all_groups(self, written: Meaning) -> bool:
        """g ∈ G, where G is not given."""
        match written:
            case Chain(["in"], [Ref(letter, []), Ref(name, [])]) if name not in self.given:
                return name == letter.upper() and letter in (*self.letters, *self._blocked)
        return False

    def _rewritten(self, node: Meaning) -> Meaning:
        if isinstance(node, tree.Binder):
            node = replace(node, ranges=tuple(filterfalse(self._is_all_groups, node.ranges)))
        match node:
            case Ref(name, [index]) if self.letters.get(name) == name:
                return tree.GroupOf(name, self._rewritten(index), at=node.at)
            case Ref(name, [_]) if name in self.own_weights:
                node = replace(node, name=self.own_weights[name])
            case Ref(_, [*_, last]) if self._blocked.intersection(free_letters(Ref("", (last,)))):
                return self._block(node)
            case Chain(["in"], [Ref(_, []) as member, Ref(_, [Ref(letter, []) as group])]):
                return tree.chain(["="], group, self._group_of(letter, member))
            case tree.Abs(Ref(name, [Ref(letter, [])]) as members) if (
                letter in self.letters and is_capital(name) and name not in self.variables
            ):  # |I_t|
                name = next((size for size in "nmN" if size not in self._names), name)
                self.counts[name] = self.letters[letter]
                return replace(members, name=name)
            case Ref(name, [Ref(letter, _)]) if letter in self.letters and name in self._sizes:
                if name not in self.counts:
                    note = f"{name}_{letter} is read as the number of members of the group."
                    self.reading.note(note * (name not in ("n", "N")), node.at)
                self.counts[name] = self.letters[letter]
            case tree.Summation(tree.Summation(mean=False) as inner, mean=False) if set(
                bound_letters(node)
            ) & set(self.letters) and self._members.intersection(bound_letters(inner)):
                letters, ranges = node.letters + inner.letters, node.ranges + inner.ranges
                node = self._over_members(replace(inner, letters=letters, ranges=ranges))
            case tree.Summation() | tree.ExtremeOver() | tree.ForAll():
                node = self._over_members(node)
        return node.map(self._rewritten)

    def _block(self, use: Ref) -> Meaning:
        """w_g and w_{G_g} alike. A scalar such as the weight d_g stays as it is."""
        last = use.indices[-1]
        group = last if letter_of(last) else last.children[0]
        if use not in self._vectors:
            return use
        return tree.Block(replace(use, indices=use.indices[:-1]), group, at=use.at)

    def _over_members(self, node: tree.Summation | tree.ExtremeOver | tree.ForAll) -> Meaning:
        """A sum or a constraint over the i of x_{it}."""
        member = next((one for one in bound_letters(node) if one in self._members), None)
        groups = list(dict.fromkeys(self._groups_beside(node.body, member or "")))
        if member is None or not groups:
            return node
        body = unwrapped(node.body)
        if (  # the group must be known first
            isinstance(node, tree.Summation)
            and isinstance(body, tree.Summation)
            and set(bound_letters(body)) & set(self.letters)
        ):
            return self._rewritten(replace(body, body=replace(node, body=body.body)))
        if groups[1:]:
            if isinstance(node, tree.Summation) and isinstance(body, Add):
                parts = (self._over_members(replace(node, body=term)) for term in body.terms)
                return tree.Paren(Add(tuple(parts), at=node.at), at=node.at)
            raise ReadingError(
                f"{member} runs over the samples of two groups here. Give each its own index.",
                node.at,
            )
        (group,), sample = groups, Ref(member, at=node.at)
        letter = free_letters(Ref("", (group,)))[0]
        own = self._group_of(letter, sample)
        body = _changed(node.body, lambda part: _without_index(part, sample, group))
        ranges = [one for one in node.ranges if not self._counts_members(one, member, letter)]
        if letter not in bound_letters(node):
            return replace(node, body=body, ranges=(*ranges, tree.chain(["="], group, own)))
        own = tree.Offset(own, -group.step, at=node.at) if isinstance(group, tree.Offset) else own
        kept = tuple(one for one in node.letters if letter_of(one) != letter)
        single = replace(node, body=body, letters=kept, ranges=tuple(ranges))
        return _changed(single, lambda part: _at(part, letter, own))

    def _groups_beside(self, body: Meaning, member: str) -> Iterator[Meaning]:
        for indices in map(tree.indices_of, body.walk()):
            for other in indices if Ref(member) in indices else ():
                if set(free_letters(Ref("", (other,)))) & set(self.letters):
                    yield other

    def _counts_members(self, written: Meaning, member: str, letter: str) -> bool:
        """Whether this is i = 1, …, m_t, i = 1, …, m or i ∈ I_t, which is all of the group."""
        parts = list(written.walk())
        sizes = [part for part in parts if isinstance(part, Ref)][1:]
        is_span = {"..", "in", "<="} & set(relations_of(written))
        from_one = all(tree.integer(part) in (None, 1) for part in parts)
        if ranged_letter(written) != member or not (sizes and is_span and from_one):
            return False
        if any(isinstance(part, Add) for part in _outside(written, sizes[0])):
            return False
        self.counts[sizes[0].name] = self.letters[letter]
        return True


def _outside(node: Meaning, leaf: Meaning) -> Iterator[Meaning]:
    """The node and those below it, but for the leaf and its indices."""
    if node is not leaf:
        yield node
        yield from (part for child in node.children for part in _outside(child, leaf))


def _is_grouped_x(use: Meaning) -> bool:
    return name_of(use) == "x" and len(tree.indices_of(use)) == 2 == len(free_letters(use))


def _changed(node: Meaning, change: Callable[[Meaning], Meaning]) -> Meaning:
    return change(node.map(lambda child: _changed(child, change)))


def _with_range(written: Meaning, node: Meaning) -> Meaning:
    """A letter's only range holds wherever the letter is bound."""
    if not isinstance(node, tree.Binder) or written in node.ranges:
        return node
    if ranged_letter(written) in bound_letters(node):
        return replace(node, ranges=(*node.ranges, written))
    return node


def _without_index(node: Meaning, sample: Ref, group: Meaning) -> Meaning:
    if isinstance(node, Ref) and {sample, group} <= set(node.indices):
        others = (index for index in node.indices if index not in (sample, group))
        return replace(node, indices=(sample, *others))
    return node


def _at(node: Meaning, letter: str, index: Meaning) -> Meaning:
    if isinstance(node, tree.Offset) and isinstance(inner := node.index, tree.Offset):
        step = node.step + inner.step
        return tree.Offset(inner.index, step, at=node.at) if step else inner.index
    return index if letter_of(node) == letter else node
