// Added by `spansite view` to the pages that it serves. It asks by script, as the CSP requires.
{
  const edition = Number(document.currentScript?.dataset.edition);

  const ask = () => {
    const script = Object.assign(document.createElement("script"), { data: edition });
    script.onload = () => {
      if (script.data !== edition) location.reload();
      else setTimeout(ask, 400);
      script.remove();
    };
    script.src = "/.edition.js";
    document.head.append(script);
  };

  ask();
}
