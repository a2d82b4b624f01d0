use serde_json::json;

use super::{execute, logged};

#[test]
fn the_window_answers_as_a_browsers_does() {
    let body = "<body><table id=t><tr><td>a &amp; b<!--c--></table><a id=a class='x y' href=../b?q=1#h></a>
        <template id=m><p>in</p></template><select id=s><option value=1><option value=2></select>";
    for (expression, wanted) in [
        ("t.rows[0].parentNode.localName, t.rows[0].cells[0].childNodes.length", "tbody 2"),
        ("t.innerHTML", "<tbody><tr><td>a &amp; b<!--c--></td></tr></tbody>"),
        (
            "(t.tBodies[0].innerHTML = '<tr><td>x', t.insertRow().insertCell().innerText = 'y', t.textContent)",
            "xy",
        ),
        ("a.href, a.pathname, a.hash", "https://port.example/b?q=1#h /b #h"),
        (
            "t.getAttribute('class') === null, document.getElementsByClassName('y x').length",
            "true 1",
        ),
        ("m.childNodes.length, m.cloneNode(true).content.firstChild.outerHTML", "0 <p>in</p>"),
        ("Object.getOwnPropertyDescriptor(Node.prototype, 'firstChild').get.call(s).value", "1"),
        ("Object.assign(m.content, {textContent: 'out'}).firstChild.data", "out"),
        ("s.value, (s.value = 2, s.value)", "1 2"),
        ("new DOMParser().parseFromString('<p>x', 'text/html').body.innerHTML", "<p>x</p>"),
        (
            "Object.assign(new URL('https://a.example/é'), {port: 444, search: 'a b'})",
            "https://a.example:444/%C3%A9?a%20b",
        ),
        (
            "new URLSearchParams('?a=1&a=%26+b').getAll('a'), new URLSearchParams({é: '&'})",
            "1,& b %C3%A9=%26",
        ),
        ("new TextDecoder().decode(new TextEncoder().encode('港').subarray(0))", "港"),
        ("(history.pushState(1, '', 'next?x'), location.pathname), history.state", "/app/next 1"),
        (
            "(localStorage.setItem('k', 1), localStorage.k), localStorage.getItem('no') === null",
            "1 true",
        ),
        ("(document.cookie = 'a=1; path=/', document.cookie = 'a=2', document.cookie)", "a=2"),
        (
            "matchMedia('screen and (min-width: 48em)').matches, matchMedia('(max-width: 600px), print').matches",
            "true false",
        ),
        (
            "new Intl.NumberFormat('en', {style: 'currency', currency: 'USD'}).format(-1234.5), 1e6.toLocaleString()",
            "-$1,234.50 1,000,000",
        ),
        (
            "Intl.DateTimeFormat().format(0), structuredClone(new Map([[1, [2]]])).get(1)",
            "1970-01-01 2",
        ),
        (
            "document.defaultView === window, window instanceof Window, typeof host",
            "true true undefined",
        ),
    ] {
        assert_eq!(logged(&format!("{body}<script>log({expression})</script>")), wanted);
    }
}

#[test]
fn events_are_captured_and_then_bubble() {
    let html = "<div id=outer><p id=inner></div><script>
        outer.addEventListener('go', function (event) { log('bubble', this.id, event.detail); event.stopPropagation() });
        addEventListener('go', () => log('capture'), {capture: true, once: true});
        document.addEventListener('go', () => log('too far'));
        for (const bubbles of [true, false]) inner.dispatchEvent(new CustomEvent('go', {bubbles, detail: 7}));
        </script>";
    assert_eq!(logged(html), "capture bubble outer 7");
}

#[test]
fn shadow_trees_are_read_as_they_are_drawn() {
    let html = "<tide-card><b slot=day>Monday</b><i slot=none>Unslotted</i></tide-card><script>
        customElements.define('tide-card', class extends HTMLElement {
          connectedCallback() {
            this.attachShadow({mode: 'closed'}).innerHTML = '<style>b{display:none}</style>High on <slot name=day></slot>';
          }
        })</script>";
    assert_eq!(execute(html, json!({}))["data"]["markdown"], "High on **Monday**");
}

#[test]
fn what_scripts_hide_stays_hidden() {
    let html = "<main><p>Shown<p id=a>Wire<p class=b>Wire<noscript>Wire</noscript></main><script>
        a.style.display = 'none';
        const add = (name) => document.body.appendChild(document.createElement(name));
        add('style').sheet.insertRule('.b { display: none }');
        add('style').textContent = '</style>Wire';
        add('iframe').textContent = '</iframe>Wire';
        add('p').title = '\">Wire'; document.body.append(new Comment('-->Wire'));
        </script>";
    let data = &execute(html, json!({"extract": ["raw_html"]}))["data"];
    let wanted = r#"<main><p>Shown</p></main><p title="&quot;&gt;Wire"></p>"#;
    assert_eq!(json!([data["raw_html"], data["errors"]]), json!([wanted, []]));
}
