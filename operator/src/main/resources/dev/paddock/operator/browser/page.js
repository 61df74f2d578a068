// Reads a page and finds its elements. It runs once for each document, in an isolated world.
// A form's fields shadow its properties by their names, so those are taken from the prototypes.
(() => {
  const INSIDE = ' >>> ';
  const ROLES = new Set(['button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem', 'option', 'combobox']);
  const BUTTONS = new Set(['submit', 'button', 'reset', 'image']);
  const PICKED = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range']);
  const TYPED = new Set(['text', 'password', 'email', 'search', 'tel', 'url', 'number']);
  const MAX_OPTIONS = 50;

  class Refusal {
    constructor(refused, message) {
      Object.assign(this, {refused, message});
    }
  }
  const missing = message => new Refusal('not_found', message);
  const invalid = message => new Refusal('invalid_request', message);

  const own = (type, name, object) => Reflect.get(type.prototype, name, object);
  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
  const tag = element => own(Element, 'localName', element);
  const parent = node => own(Node, 'parentNode', node);
  const tidy = text => (text ?? '').replace(/\s+/g, ' ').trim();
  const styleOf = element => getComputedStyle(element);
  const isFrame = element => tag(element) === 'iframe' || tag(element) === 'frame';
  const inputType = element => (tag(element) === 'input' ? element.type : '');

  // Cut between words, so that no part of a password escapes the mask.
  const short = (text, most = 200) => {
    const whole = tidy(text);
    return whole.length > most ? whole.slice(0, whole.lastIndexOf(' ', most) + 1) + '…' : whole;
  };
  const quoted = text => `"${short(text)}"`;

  const passwords = new WeakSet();
  const isPassword = element =>
    passwords.has(element) ||
    inputType(element) === 'password' ||
    /-password\b/.test(attribute(element, 'autocomplete') ?? '') ||
    styleOf(element).webkitTextSecurity !== 'none';
  const takesText = element =>
    TYPED.has(inputType(element)) || PICKED.has(inputType(element)) || tag(element) === 'textarea' || element.isContentEditable === true;
  const isSubmitter = element => ['input', 'button'].includes(tag(element)) && ['submit', 'image'].includes(element.type);
  const formOf = element => (tag(element) === 'form' ? element : (element.form ?? element.closest('form')));

  // Selectors

  function matches(selector) {
    let roots = [document];
    let found;
    for (const part of selector.split(INSIDE)) {
      try {
        found = roots.flatMap(root => [...root.querySelectorAll(part)]);
      } catch {
        throw invalid(`${quoted(selector)} is not a CSS selector; the action read gives one for each element`);
      }
      roots = found.map(element => (isFrame(element) ? element.contentDocument : element.shadowRoot)).filter(Boolean);
    }
    return found;
  }

  // Gives each element a selector that matches it alone, in time that grows with the page.
  function selectors() {
    const counts = new Map();
    const places = new Map();
    const known = new Map();
    const names = element => {
      const [id, name, href] = ['id', 'name', 'href'].map(each => attribute(element, each));
      const by = (key, value) => value && value.length < 100 && /^[^"\\\n\r\f>]+$/.test(value) && `${CSS.escape(tag(element))}[${key}="${value}"]`;
      return [id && '#' + CSS.escape(id), by('name', name), by('href', href)].filter(Boolean);
    };
    const countsIn = root => {
      if (!counts.has(root)) {
        const count = new Map();
        for (const element of root.querySelectorAll('[id], [name], [href]')) {
          for (const name of names(element)) count.set(name.toLowerCase(), (count.get(name.toLowerCase()) ?? 0) + 1);
        }
        counts.set(root, count);
      }
      return counts.get(root);
    };
    const place = element => {
      if (!places.has(element)) {
        const kinds = Map.groupBy([...own(Node, 'childNodes', parent(element))].filter(node => node.nodeType === 1), tag);
        for (const [kind, all] of kinds) {
          all.forEach((each, index) => places.set(each, CSS.escape(kind) + (all.length > 1 ? `:nth-of-type(${index + 1})` : '')));
        }
      }
      return places.get(element);
    };
    const local = (element, root) => {
      if (!known.has(element)) {
        const above = parent(element);
        known.set(
          element,
          names(element).find(name => countsIn(root).get(name.toLowerCase()) === 1) ??
            (element === root.body ? 'body'
            : above !== root ? `${local(above, root)} > ${place(element)}`
            : root.nodeType === 9 ? ':root'
            : `:host > ${place(element)}`));
      }
      return known.get(element);
    };
    return function selector(element) {
      const root = Node.prototype.getRootNode.call(element);
      const holder = root === document ? null : root.nodeType === 9 ? root.defaultView.frameElement : root.host;
      return (holder ? selector(holder) + INSIDE : '') + local(element, root);
    };
  }

  // Descriptions

  function kind(element) {
    const type = inputType(element);
    if (type) return BUTTONS.has(type) ? 'button' : TYPED.has(type) || PICKED.has(type) ? `${type} field` : type;
    if (tag(element) === 'a' && attribute(element, 'href') !== null) return 'link';
    if (['button', 'select', 'textarea', 'summary'].includes(tag(element))) return tag(element);
    if (ROLES.has(attribute(element, 'role'))) return attribute(element, 'role');
    if (element.isContentEditable === true && !element.parentElement?.isContentEditable) return 'editor';
    return null;
  }

  const isField = element => ['input', 'select', 'textarea'].includes(tag(element));

  function labelText(label) {
    const text = node => (node.nodeType === 3 ? node.data : node.nodeType === 1 && !isField(node) ? [...node.childNodes].map(text).join('') : '');
    return text(label);
  }

  function label(element) {
    const written = () => {
      if (BUTTONS.has(inputType(element))) return element.value || element.alt || element.type;
      if (isField(element)) return [...(element.labels ?? [])].map(labelText).join(' ');
      return tag(element) === 'form' || (takesText(element) && isPassword(element)) ? '' : (element.innerText ?? element.textContent);
    };
    const named = ['aria-label', 'placeholder', 'title', 'alt', 'name'].map(name => attribute(element, name));
    return [written(), ...named].find(tidy) ?? Element.prototype.querySelector.call(element, 'img[alt]')?.alt ?? '';
  }

  function state(element) {
    const type = inputType(element);
    if (type === 'checkbox' || type === 'radio') return element.checked ? 'checked' : 'unchecked';
    if (tag(element) === 'select') return `= ${[...element.selectedOptions].map(option => quoted(option.label)).join(', ')}`;
    if (!isField(element) || BUTTONS.has(type) || !element.value) return '';
    return isPassword(element) ? '= [redacted]' : `= ${quoted(element.value)}`;
  }

  function brief(element) {
    const name = label(element);
    return [
      kind(element) ?? tag(element),
      tidy(name) && quoted(name),
      state(element),
      kind(element) === 'link' && `to ${element.href?.baseVal ?? element.href}`,
      isDisabled(element) && 'disabled',
    ].filter(Boolean).join(' ');
  }

  const isDisabled = element => Element.prototype.matches.call(element, ':disabled, [aria-disabled=true]');
  const fieldsOf = form => [...own(HTMLFormElement, 'elements', form)].filter(field => isField(field) && !BUTTONS.has(inputType(field)));
  const options = select => {
    const listed = [...select.options].slice(0, MAX_OPTIONS).map(option => quoted(option.label)).join(', ');
    return listed + (select.options.length > MAX_OPTIONS ? `, and ${select.options.length - MAX_OPTIONS} more` : '');
  };

  // What an approver reads, and all that must stay as it is until the step is taken.
  function survey(element, action) {
    const control = Element.prototype.closest.call(element, 'a[href], button') ?? element;
    const parts = [brief(control)];
    const row = Element.prototype.closest.call(control, 'tr, li');
    if (row && short(row.innerText) !== short(label(control))) parts.push(`in the row ${quoted(row.innerText)}`);
    const form = formOf(control);
    let values = [];
    if (form && (action === 'submit' || (action === 'click' && isSubmitter(control)))) {
      const overridden = name => isSubmitter(control) && attribute(control, 'form' + name) !== null;
      const method = overridden('method') ? control.formMethod : own(HTMLFormElement, 'method', form);
      const target = overridden('action') ? control.formAction : own(HTMLFormElement, 'action', form);
      const fields = fieldsOf(form);
      const shown = fields.filter(field => inputType(field) !== 'hidden').map(brief);
      parts.push(`sends ${method.toUpperCase()} ${target}` + (shown.length ? ` with ${shown.join(', ')}` : ''));
      values = fields.map(field => [field.name, field.value, field.checked]);
    }
    const description = parts.join('; ');
    return {description, print: JSON.stringify([description, values]), url: location.href};
  }

  // Reading

  function read(top, limit) {
    const selector = selectors();
    const pieces = [];
    let size = 0;
    let fresh = true;
    const put = text => {
      const piece = fresh ? text.replace(/^ /, '') : text;
      if (!piece) return;
      size += piece.length;
      pieces.push(size > limit ? short(piece, Math.max(0, limit - size + piece.length)) : piece);
      fresh = /\s$/.test(piece);
    };
    const lineEnd = () => {
      if (pieces.length && !pieces.at(-1).endsWith('\n')) {
        pieces.push(pieces.pop().trimEnd() + '\n');
        fresh = true;
      }
    };
    const control = (element, words) => put(` [${words}]{${selector(element)}} `);

    function walk(node, style) {
      if (size > limit) return;
      if (node.nodeType === 3 && style.visibility === 'visible' && style.webkitTextSecurity === 'none') {
        put(style.whiteSpaceCollapse === 'collapse' ? node.data.replace(/\s+/g, ' ') : node.data);
      } else if (node.nodeType === 1) {
        visit(node, style);
      }
    }

    function visit(element, outer) {
      const style = styleOf(element);
      const name = tag(element);
      if (style.display === 'none' || ['noscript', 'script', 'style'].includes(name)) return;
      const cell = style.display === 'table-cell';
      const block = name === 'br' || !(cell || style.display.startsWith('inline') || style.display === 'contents');
      if (block) lineEnd();
      if (cell && element.previousElementSibling) put(' | ');
      if (/^h[1-6]$/.test(name)) put('#'.repeat(name[1]) + ' ');
      if (name === 'li') put('- ');
      const shown = style.visibility === 'visible';
      const clickable = attribute(element, 'onclick') !== null || (style.cursor === 'pointer' && outer?.cursor !== 'pointer' && name !== 'label');
      if (shown && kind(element)) {
        control(element, brief(element) + (name === 'select' ? ` of ${options(element)}` : ''));
        if (!isField(element) && tidy(element.innerText).length > 200) descend(element, style);
      } else if (isFrame(element)) {
        const inner = element.contentDocument?.documentElement;
        if (shown) control(element, inner ? 'frame' : `frame of another origin, at ${element.src}`);
        if (shown && inner) visit(inner);
      } else if (name === 'img') {
        if (shown && clickable) control(element, `clickable image ${quoted(element.alt)}`);
        else if (shown && tidy(element.alt)) put(` [image ${quoted(element.alt)}] `);
      } else {
        if (shown && (name === 'form' || clickable)) control(element, name === 'form' ? 'form' : 'clickable');
        descend(element, style);
      }
      if (block) lineEnd();
    }

    function descend(element, style) {
      const assigned = tag(element) === 'slot' ? element.assignedNodes() : [];
      const children = assigned.length ? assigned : own(Node, 'childNodes', element.shadowRoot ?? element);
      const folded = tag(element) === 'details' && !element.open;
      for (const child of children) {
        if (!folded || child.localName === 'summary') walk(child, style);
      }
    }

    if (top) visit(top);
    return {text: pieces.join('').trim().toWellFormed(), truncated: size > limit};
  }

  // Acting

  let aimed = null;
  let outlined = null;
  let guard = null;

  function target() {
    const moved = what => missing(`the page has moved on since the step was asked for, so nothing was done: ${what}; read it again`);
    if (!aimed || !own(Node, 'isConnected', aimed.element)) throw moved('the element is gone');
    const now = survey(aimed.element, aimed.action);
    if (now.url !== aimed.url) throw moved(`it is now ${now.url}`);
    if (now.print !== aimed.print) {
      throw moved(now.description === aimed.description ? "a value of the element's form has changed" : `the element is now ${now.description}`);
    }
    return aimed.element;
  }

  const reveal = element => Element.prototype.scrollIntoView.call(element, {block: 'center', inline: 'center', behavior: 'instant'});
  const boxOf = element => [...Element.prototype.getClientRects.call(element)].find(box => box.width > 0 && box.height > 0);
  const announce = element => ['input', 'change'].forEach(type => element.dispatchEvent(new Event(type, {bubbles: true, composed: true})));

  function demandFit(element, action) {
    const it = brief(element);
    if (action === 'type' && !takesText(element)) throw invalid(`type needs a field that takes text, not ${it}`);
    if (action === 'select' && tag(element) !== 'select') throw invalid(`select needs a <select>, not ${it}; click the options of any other list`);
    if (action === 'submit' && !formOf(element) && !takesText(element)) throw invalid(`submit needs a form or a field, not ${it}`);
    if (action === 'read') return;
    if (tag(element) !== 'form' && (!boxOf(element) || styleOf(element).visibility !== 'visible')) throw missing(`${it} is not visible`);
    if (action === 'screenshot') return;
    if (isDisabled(element)) throw missing(`${it} can't be used now`);
    if (action === 'type' && element.readOnly) throw missing(`${it} is read-only`);
  }

  function takeFocus(element) {
    reveal(element);
    element.focus();
    if (element.getRootNode().activeElement !== element) throw missing(`${brief(element)} does not take the focus`);
  }

  // A page can put something else under the pointer between the look and the click.
  function guardClick(element) {
    guard?.stop.abort();
    const current = (guard = {stop: new AbortController(), missed: false, pressed: false});
    const check = event => {
      if (!event.isTrusted || current.pressed) return;
      if (!current.missed && event.composedPath().some(node => node === element || node.control === element)) {
        current.pressed = true;
      } else {
        current.missed = true;
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    };
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
      element.ownerDocument.defaultView.addEventListener(type, check, {capture: true, signal: current.stop.signal});
    }
  }

  const functions = {
    aim(selector, action) {
      const found = matches(selector);
      if (!found.length) throw missing(`${quoted(selector)} matches nothing on the page; the action read lists what there is`);
      if (found.length > 1) {
        const some = found.slice(0, 5).map(selectors()).map((each, index) => `[${brief(found[index])}]{${each}}`);
        throw invalid(`${quoted(selector)} matches ${found.length} elements; choose one, such as ${some.join(' or ')}`);
      }
      const [element] = found;
      demandFit(element, action);
      const looks = action === 'read' || action === 'screenshot';
      aimed = {element, action, ...(looks ? {description: tag(element)} : survey(element, action))};
      return {description: aimed.description.toWellFormed(), password: isPassword(element)};
    },

    title: () => ({title: short(own(Document, 'title', document), 500).toWellFormed()}),

    // An animation leaves the document as it is.
    outline(on) {
      outlined?.cancel();
      if (on) {
        reveal(target());
        const look = {outline: '4px solid #e0218a', outlineOffset: '2px'};
        outlined = Element.prototype.animate.call(aimed.element, [look, look], {duration: 1e9});
      }
      return functions.title();
    },

    reveal() {
      reveal(aimed.element);
      return {};
    },

    read: (part, limit) => read(part ? aimed.element : own(Document, 'documentElement', document), limit),

    point() {
      const element = target();
      demandFit(element, 'click');
      reveal(element);
      const box = boxOf(element);
      if (!box) throw missing(`${brief(element)} is not visible`);
      let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      for (let inner = element; inner; ) {
        const hit = Node.prototype.getRootNode.call(inner).elementFromPoint(x, y);
        const slotted = hit && inner.querySelector('slot') && inner.getRootNode().host?.contains(hit);
        if (!hit || !(Node.prototype.contains.call(inner, hit) || slotted || hit.closest('label')?.control === inner)) {
          throw missing(`${brief(element)} is ` + (hit ? `covered by [${brief(hit)}]{${selectors()(hit)}}` : 'outside the window'));
        }
        inner = inner.ownerDocument.defaultView.frameElement;
        if (inner) {
          const frame = inner.getBoundingClientRect();
          x += frame.x + inner.clientLeft + parseFloat(styleOf(inner).paddingLeft);
          y += frame.y + inner.clientTop + parseFloat(styleOf(inner).paddingTop);
        }
      }
      guardClick(element);
      return {x, y};
    },

    focus(text) {
      const element = target();
      demandFit(element, 'type');
      if (isPassword(element)) {
        // It stays dots in screenshots, even if the page offers to show it.
        passwords.add(element);
        element.style.setProperty('-webkit-text-security', 'disc', 'important');
      }
      takeFocus(element);
      if (PICKED.has(inputType(element)) || inputType(element) === 'number') {
        const before = element.value;
        element.value = text;
        const fits = element.value === text.toLowerCase() || element.value === text;
        if (!fits || inputType(element) === 'number') element.value = before;
        if (!fits) throw invalid(`${brief(element)} does not take that text; write a number as 12.5, a date as 2027-01-31 and a time as 13:45`);
        if (inputType(element) !== 'number') {
          announce(element);
          return {done: true};
        }
      }
      if (isField(element)) {
        if (element.maxLength >= 0 && text.length > element.maxLength) throw invalid(`${brief(element)} takes at most ${element.maxLength} characters`);
        element.select();
      } else {
        element.ownerDocument.getSelection().selectAllChildren(element);
      }
      return {};
    },

    select(text) {
      const element = target();
      const all = [...element.options].filter(option => !isDisabled(option));
      const labelled = all.filter(option => tidy(option.label) === tidy(text));
      const fitting = labelled.length ? labelled : all.filter(option => option.value === text);
      if (!fitting.length) throw missing(`there is no option ${quoted(text)}; there are ${options(element)}`);
      if (new Set(fitting.map(option => option.value)).size > 1) {
        throw invalid(`several options read ${quoted(text)}; give one of the values ${fitting.map(option => quoted(option.value)).join(', ')}`);
      }
      reveal(element);
      element.selectedIndex = fitting[0].index;
      announce(element);
      return {};
    },

    submit() {
      const element = target();
      const form = formOf(element);
      if (!form) {
        takeFocus(element);
        return {};
      }
      const button = isSubmitter(element) ? element : undefined;
      const checks = !own(HTMLFormElement, 'noValidate', form) && !button?.formNoValidate;
      const wrong = checks && fieldsOf(form).find(field => field.willValidate && !field.validity.valid);
      if (wrong) throw invalid(`the form was not sent, because of ${brief(wrong)}: ${wrong.validationMessage}`);
      HTMLFormElement.prototype.requestSubmit.call(form, button);
      return {done: true};
    },

    // Lets the tasks run that the action has queued.
    async after() {
      const missed = guard?.missed;
      guard?.stop.abort();
      guard = null;
      if (missed) throw missing('something else came under the pointer, so nothing was clicked; read the page again');
      await scheduler.postTask(() => {});
      return {};
    },
  };

  return {
    async run(name, ...given) {
      try {
        return await functions[name](...given);
      } catch (thrown) {
        if (thrown instanceof Refusal) return {refused: thrown.refused, message: thrown.message.toWellFormed()};
        throw thrown;
      }
    },
  };
})();
