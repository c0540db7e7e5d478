"""The models of LIBSVM and LIBLINEAR, in their own files and in scikit-learn's estimators."""

from svmopt._model.libsvm.correspondence import (
    declaration,
    our_parameters,
    scale_at,
    their_parameters,
)
from svmopt._model.libsvm.estimators import equivalent_estimator, fit_arguments, model_of
from svmopt._model.libsvm.liblinear import LinearModel, linear_model_of, read_linear_model
from svmopt._model.libsvm.matching import located
from svmopt._model.libsvm.model import LibsvmModel
from svmopt._model.libsvm.reading import read_model, starts_a_line
from svmopt._model.libsvm.unscaling import of_coefficients, of_weights
from svmopt._model.libsvm.writing import range_file, require_expressible, write_model
