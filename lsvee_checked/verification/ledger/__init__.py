"""Each result and claim with its evidence, generated from the layers' catalogues. It runs none of them."""
