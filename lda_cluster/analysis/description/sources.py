"""What to cite."""

from lda_cluster.analysis.description.facts import Facts

LDA, WARM_UP, MINKA = "Blei, Ng and Jordan 2003", "Hoffman, Blei and Bach 2010", "Minka 2000"
PARALLEL_EM, GIBBS = "Nallapati, Cohen and Lafferty 2007", "Magnusson et al. 2018"
POLYA_URN, HDP, NPMI = "Terenin et al. 2019", "Terenin, Magnusson and Jonsson 2020", "Bouma 2009"
SIMPLEMMA = "simplemma"
TITLES = {
    LDA: "Latent Dirichlet allocation",
    WARM_UP: "Online learning for latent Dirichlet allocation",
    MINKA: "Estimating a Dirichlet distribution",
    PARALLEL_EM: "Parallelized variational EM for latent Dirichlet allocation",
    GIBBS: "Sparse partially collapsed MCMC for parallel inference in topic models",
    POLYA_URN: "Pólya urn latent Dirichlet allocation: a doubly sparse massively parallel sampler",
    HDP: "Sparse parallel training of hierarchical Dirichlet process topic models",
    NPMI: "Normalized (pointwise) mutual information in collocation extraction",
    SIMPLEMMA: "Software, https://github.com/adbar/simplemma",
}


def cited_in(paragraph: str, facts: Facts) -> list[str]:
    """In the order in which it names them."""
    named = sorted((source for source in TITLES if source in paragraph), key=paragraph.index)
    return [*(f"{source}. {TITLES[source]}." for source in named), f"ldacluster {facts.info.release}. Software."]
