"""The Classifier workspace: RBF classifiers on feature tables, modal features and PCA scores."""
