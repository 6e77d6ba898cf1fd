"""Fit the weights of `worklore.capture.lasting` to hearing_sentences.tsv, and write them. Needs scikit-learn.

    python benchmarks/hearing_fit.py

The sentences are invented and model-labelled: 1 holds beyond the task at hand, 0 does not.
"""

from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from worklore.capture import hearing, lasting

FEWEST_SENTENCES = 6  # that hold a feature; a rarer one only names a subject
SLIGHTEST_WEIGHT = 0.08


def main() -> None:
    lines = Path(__file__).with_name("hearing_sentences.tsv").read_text("utf-8").splitlines()
    labels = [int(line[0]) for line in lines]
    table = DictVectorizer()
    inputs = table.fit_transform(lasting.features(hearing.plain_form(line[2:])) for line in lines)
    is_common = (inputs > 0).sum(axis=0).A1 >= FEWEST_SENTENCES
    inputs = inputs[:, is_common]
    model = LogisticRegression(C=0.4, fit_intercept=False, max_iter=1000)
    print(
        f"Area under the ROC curve, five folds: {cross_val_score(model, inputs, labels, scoring='roc_auc').mean():.3f}"
    )
    weights = zip(model.fit(inputs, labels).coef_[0], table.get_feature_names_out()[is_common], strict=True)
    kept = [f"{weight:.2f}\t{name}\n" for weight, name in sorted(weights) if abs(weight) >= SLIGHTEST_WEIGHT]
    Path(lasting.__file__).with_name(lasting.WEIGHTS).write_text("".join(kept), "utf-8")
    print(f"Wrote {len(kept)} weights.")


if __name__ == "__main__":
    main()
