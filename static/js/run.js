const form = document.querySelector("#run");

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function showMatrixSize() {
  const picked = new FormData(form);
  const [prompts, models] = ["prompts", "models"].map((name) => picked.getAll(name).length);
  document.querySelector("#matrix-size").value =
    `${counted(prompts, "prompt")} × ${counted(models, "model")} = ${counted(prompts * models, "output")}`;
}

form.addEventListener("change", showMatrixSize);
addEventListener("pageshow", showMatrixSize);
