"""Works that several sections cite, so that the report lists each once."""

DECISION_CURVES = "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565-574."
OPTIMISM = "Harrell FE, Lee KL, Mark DB. Stat Med 1996;15:361-387."
CONVERGENCE = "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C. Bayesian Anal 2021;16:667-718."
