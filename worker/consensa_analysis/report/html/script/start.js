// Bringing the page to life. Without this it shows the answer's k, and the first rows of each table.

document.querySelectorAll(".grid").forEach((grid) => new Table(grid));
document.querySelectorAll(".scatter").forEach((figure) => new Scatter(figure));
document.querySelectorAll("figure[data-name]").forEach((figure) => offerToSave(figure, figureSvg));
document.querySelectorAll(".structures").forEach((structures) => offerToSave(structures, structuresSvg));
linkFiles();
document.body.classList.add("scripted");
document.querySelectorAll(".switch").forEach(offerKs);
