"""What does the restricted eigenvalue measure?"""

from risklab.lessons.restricted_eigenvalue.brackets import BRACKET, CORRELATION
from risklab.lessons.restricted_eigenvalue.certificate import CERTIFICATE
from risklab.lessons.restricted_eigenvalue.failure import FAILURE
from risklab.lessons.restricted_eigenvalue.hessian import HESSIAN
from risklab.lessons.restricted_eigenvalue.picture import CONE
from risklab.model.lesson import Lesson

LESSON = Lesson(
    "restricted_eigenvalue", (CONE, HESSIAN, CERTIFICATE, BRACKET, CORRELATION, FAILURE)
)
