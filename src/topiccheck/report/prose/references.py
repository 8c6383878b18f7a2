"""The works that a methods paragraph may cite."""

# How each work is cited in a paragraph, and its entry.
_REFERENCES = {
    "Benjamini and Hochberg": (
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society, Series B 57(1), 289–300."
    ),
    "Blei, Ng and Jordan": (
        "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
        "Journal of Machine Learning Research 3, 993–1022."
    ),
    "Canny 2004": (
        "Canny, J. (2004). GaP: a factor model for discrete data. "
        "ACM Conference on Information Retrieval (SIGIR), Sheffield."
    ),
    "de Waal and Barnard": (
        "de Waal, A. and Barnard, E. (2008). Evaluating topic models with stability. Nineteenth Annual Symposium "
        "of the Pattern Recognition Association of South Africa, Cape Town, 79–84."
    ),
    "Kuhn 1955": (
        "Kuhn, H. (1955). The Hungarian method for the assignment problem. Naval Research Logistics Quarterly 2, 83–97."
    ),
    "Mimno and Blei": (
        "Mimno, D. and Blei, D. Measuring confidence in temporal topic models with posterior predictive checks."
    ),
    "Suwa (2024)": (
        "Suwa, H. (2024). Reducing rejection exponentially improves Markov chain Monte Carlo sampling. Physica A, "
        "doi:10.1016/j.physa.2023.129368."
    ),
    "Yan, Xu and Qi": (
        "Yan, F., Xu, N. and Qi, Y. (2009). Parallel inference for latent Dirichlet allocation on graphics processing "
        "units. Advances in Neural Information Processing Systems, 2134–2142."
    ),
}


def references(paragraph: str) -> list[str]:
    return [entry for citation, entry in _REFERENCES.items() if citation in paragraph]
