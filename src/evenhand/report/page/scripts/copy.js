// A Copy button beside each command.

for (const command of document.querySelectorAll(".command")) {
  const code = command.querySelector("code");
  const button = command.appendChild(element("button", { type: "button", ariaLive: "polite" }, "Copy"));
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP may not use the clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected: copy it now";
    }
  };
  button.onblur = () => (button.textContent = "Copy");
}
