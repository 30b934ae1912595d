# Writes cox.json: simulated survival with tied times, and its Cox models by the package survival. Run it here.
library(survival)
set.seed(1)
n <- 150
patients <- data.frame(
  cluster = rep(1:3, c(70, 50, 30)),
  age = round(rnorm(n, 60, 10), 1),
  stage = sample(c("I", "II", "III"), n, replace = TRUE)
)
risk <- exp(0.6 * (patients$cluster - 1) + 0.03 * (patients$age - 60) + 0.5 * (patients$stage == "III"))
lives <- ceiling(rexp(n, risk / 20))
followed <- ceiling(runif(n, 1, 40))
patients$os_months <- pmin(lives, followed)
patients$os_status <- as.integer(lives <= followed)
patients$age[c(3, 40, 77)] <- NA

model_of <- function(covariates) {
  complete <- patients[complete.cases(patients[c("cluster", covariates)]), ]
  fit <- function(terms) coxph(reformulate(terms, "Surv(os_months, os_status)"), complete)
  full <- fit(c("factor(cluster)", covariates))
  table <- summary(full)
  statistic <- 2 * (full$loglik[2] - tail(fit(c("1", covariates))$loglik, 1))
  list(
    n_items = full$n,
    events = full$nevent,
    p_value = pchisq(statistic, 2, lower.tail = FALSE),
    hazards = unname(cbind(table$conf.int[, c(1, 3, 4)], table$coefficients[, 5]))
  )
}
answers <- list(patients = patients, alone = model_of(NULL), adjusted = model_of(c("age", "stage")))
jsonlite::write_json(answers, "cox.json", digits = NA, auto_unbox = TRUE, dataframe = "columns", na = "null")
