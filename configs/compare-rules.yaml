# The data and members that `mcs compare rules` uses unless it is given others.
title: A mixed pool for comparing rules
dataset: [iris, seeds, glass, sonar, pima, wdbc, vehicle]
protocol: 5x2cv
member: [bp, c45, knn, logistic, naive-bayes]
pool: {name: bagging, size: 10}
fusion: mean
