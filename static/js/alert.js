export function showAlert(text, id = "alert") {
  const banner = document.getElementById(id);
  if (banner.textContent !== text) banner.textContent = text;
  banner.hidden = !text;
}
