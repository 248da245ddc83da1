"""A scorer: logistic regression on counts of short words."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def score(train_sequences, train_labels, test_sequences, k):
    """Return a number for each test sequence. Higher means more likely a homolog."""
    model = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, k)), LogisticRegression())
    return model.fit(train_sequences, train_labels).decision_function(test_sequences)
