"""A step in plain words, for the page and the terminal alike."""

import math

from semie.search.clusters import cluster_letter
from semie.settings import Settings
from semie.trace import Candidate, Step


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def fate(candidate: Candidate, step: Step) -> str:
    """kept, merged (it lost to its cluster's representative) or pruned (its cluster was cut)."""
    if candidate.promoted:
        return "kept"
    has_leader = any(other.promoted and other.cluster == candidate.cluster for other in step.candidates)
    return "merged" if has_leader else "pruned"


def why(candidate: Candidate, step: Step, settings: Settings) -> str:
    """The candidate's fate, as a sentence."""
    outcome, letter = fate(candidate, step), cluster_letter(candidate.cluster)
    ending = " It has ended, so it is a possible answer." if candidate.finished else ""
    if step.edit and step.edit.node is not None:
        return "Decoding was told to go on from here." if candidate.promoted else "Another rollout was chosen instead."
    if settings.decoder in ("best-of-n", "self-consistency") and not step.edit:
        return "An independent sample: all of them go on." + ending
    if settings.decoder != "semie" and not step.edit:
        return f"Its path is number {candidate.cluster + 1} by probability." + (ending if candidate.promoted else "")
    if outcome == "kept":
        return f"It is the likeliest rollout of cluster {letter}, so it speaks for that meaning." + ending
    if outcome == "merged":
        leader = next(other for other in step.candidates if other.promoted and other.cluster == candidate.cluster)
        return f"It shares cluster {letter} with the likelier “{leader.text.strip():.80}”, and adds its weight there."
    return f"Cluster {letter} is number {candidate.cluster + 1} by mass, and B_t is only {step.branching_factor}."


def measured(step: Step, settings: Settings) -> bool:
    """One sample says nothing about a spread. Token-level decoders see the whole distribution."""
    return step.samples > 1 or settings.decoder in ("greedy", "beam", "eden")


def headline(step: Step, settings: Settings) -> str:
    kept = sum(candidate.promoted for candidate in step.candidates)
    if step.edit and step.edit.node is not None:
        return "Continued from one chosen rollout"
    if step.edit or settings.decoder == "semie":
        if step.samples == 1:
            return "1 rollout, so 1 branch"
        meanings = count(len(step.masses), "cluster" if settings.judge in ("none", "random") else "meaning")
        link = "so" if step.branching_factor == len(step.masses) else "cut to"
        return f"{count(step.samples, 'rollout')}, {meanings}, {link} {count(step.branching_factor, 'branch')}"
    if settings.decoder == "greedy":
        return "The likeliest token goes on"
    if settings.decoder == "beam":
        return f"{count(kept, 'beam')} kept, whatever they mean"
    if settings.decoder == "eden":
        return f"About {math.exp(step.semantic_entropy):.1f} likely paths, so {count(kept, 'branch')}"
    return f"{count(step.samples, 'independent sample')}, {kept} distinct"


def derivation(step: Step, settings: Settings) -> list[tuple[str, str]]:
    """How the width follows from the masses, as (words, arithmetic) with this step's numbers put in."""
    if settings.decoder not in ("semie", "eden") and not step.edit:
        return []
    if not measured(step, settings):
        return [("Spread of meanings", "Ĥ_sem not measured: there is one sample"), ("Branches", "B_t = 1")]
    effective = math.exp(step.semantic_entropy)
    wanted = step.alpha * effective
    # Enough digits to show why 1.0004 rounds up to 2.
    digits = next((n for n in range(2, 10) if math.ceil(round(wanted, n)) == math.ceil(round(wanted, 9))), 9)
    product = f"{effective:.{digits}f}" if step.alpha == 1 else f"{step.alpha:g} × {effective:.{digits}f}"
    width = f"B_t = ⌈{product}⌉ = {step.branching_factor}"
    if math.ceil(round(wanted, 9)) > step.branching_factor:
        at_limit = step.branching_factor == step.max_width
        limit = f"B_max = {step.max_width}" if at_limit else count(len(step.masses), "cluster")
        width = f"B_t = min(⌈{product}⌉, {limit}) = {step.branching_factor}"
    if settings.decoder == "eden" and not step.edit:
        spread = ("Spread of next tokens", f"H = {step.semantic_entropy:.2f} over all (beam, token) pairs")
        return [spread, ("Effective paths", f"N_eff = {effective:.{digits}f}"), ("Branches, rounded up", width)]
    terms = " ".join(f"−{mass:.2g} ln {mass:.2g}" for mass in step.masses) if len(step.masses) <= 2 else "−Σ p ln p"
    return [
        ("Spread of meanings", f"Ĥ_sem = {terms} = {step.semantic_entropy:.2f}"),
        ("Effective meanings", f"N_eff = exp({step.semantic_entropy:.2f}) = {effective:.{digits}f}"),
        ("Branches, rounded up", width),
    ]
