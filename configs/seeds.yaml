# Evidential nets (He, Han and Yang 2018) against plain nets, on the same feature subspaces.
title: Evidential nets on Seeds
dataset: seeds
protocol: {name: 5-fold-3-2, repeats: 50}
member: evidential-net
pool: subspaces
methods:
  MNE-DS: {fusion: dempster}
  MNE-Yager: {fusion: {name: yager, pairwise: true}}
  MNE-Mur: {fusion: murphy}
  MaVot: {member: bp, fusion: vote}
  BBBA: {member: bp, fusion: dempster}
