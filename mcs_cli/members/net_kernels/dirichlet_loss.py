"""The loss of a net whose outputs are a Dirichlet distribution's evidence (Sensoy et al. 2018).

A class's evidence is e = exp(logit), and its parameter is α = e + 1. With S = Σ α, a row's loss is

    ψ(S) - ψ(α of the true class) + share × KL

KL is the divergence from the flat Dirichlet of the wrong one: the Dirichlet that is left when the
true class's evidence is taken away. With K classes and H for `gamma_entropy`, it is

    H(S) + (K - 1) ψ(S) - Σ H(α) - log Γ(K)

over the wrong Dirichlet's α and S. The arrays are laid out as `passes` describes.
"""

import math

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined
from mcs_cli.core.lane_math import digamma, exp, gamma_entropy, trigamma
from mcs_cli.core.lanes import WIDTH, Lanes, at_least, fill, lane_sum, load, smaller, store

HIGHEST_LOGIT = 15.0  # with more evidence than this gives, float32 loses the divergence's slope


@fast_inlined
def dirichlet_loss(
    logits: Array, targets: Array, block: int, classes: int, rows: int, kl_share: float
) -> float:
    """The loss of a block of `rows` rows. Each logit is replaced by the loss's derivative by it."""
    block_size = classes * rows
    targets_start = block * block_size
    log_gamma_of_classes = math.lgamma(classes)
    loss = fill(0.0)
    for lane in range(0, rows, WIDTH):
        row_weight = true_evidence = wrong_evidence = fill(0.0)
        for i in range(lane, block_size, rows):
            target = load(targets, targets_start + i)
            evidence = _evidence(load(logits, i))
            row_weight += target
            true_evidence += evidence * (1 - _is_wrong(target))
            wrong_evidence += evidence * _is_wrong(target)
        true_alpha = true_evidence + 1
        wrong_strength = wrong_evidence + classes
        strength = wrong_strength + true_evidence

        # The parts of the derivative by α that a row's classes share.
        strength_slope = trigamma(strength)
        true_slope = trigamma(true_alpha)
        wrong_strength_slope = wrong_evidence * trigamma(wrong_strength)

        divergence = gamma_entropy(wrong_strength) + (classes - 1) * digamma(wrong_strength)
        divergence -= log_gamma_of_classes
        for i in range(lane, block_size, rows):
            logit = load(logits, i)
            evidence = _evidence(logit)
            is_wrong = _is_wrong(load(targets, targets_start + i))
            wrong_alpha = evidence * is_wrong + 1
            divergence -= gamma_entropy(wrong_alpha)

            divergence_slope = is_wrong * (evidence * trigamma(wrong_alpha) - wrong_strength_slope)
            slope = strength_slope - (1 - is_wrong) * true_slope + kl_share * divergence_slope
            evidence_slope = evidence * at_least(HIGHEST_LOGIT, logit)
            store(logits, i, row_weight * slope * evidence_slope)
        loss += row_weight * (digamma(strength) - digamma(true_alpha) + kl_share * divergence)
    return lane_sum(loss)


@fast_inlined
def _evidence(logit: Lanes) -> Lanes:
    return exp(smaller(logit, HIGHEST_LOGIT))


@fast_inlined
def _is_wrong(target: Lanes) -> Lanes:
    """1 in the lanes whose row is not of this class, and 0 elsewhere."""
    return at_least(0.0, target)
