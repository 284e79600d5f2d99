//! The text and the Markdown say what a browser shows.

use cliplog_formats::{Content, Encoding, Format, Representation, html};

/// Each page gives the same as text and as Markdown.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for &(page, expected) in cases {
        check_both(page, expected, expected);
    }
}

#[track_caller]
fn check_both(page: &str, text: &str, markdown: &str) {
    assert_eq!(html::to_text(page), text, "the text of {page}");
    assert_eq!(html::to_markdown(page).unwrap(), markdown, "the Markdown of {page}");
}

#[test]
fn what_is_raised_or_lowered_stays_so() {
    check(&[
        ("10<sup>3</sup> units", "10³ units"),
        ("H<sub>2</sub>O at 10<sup>−7</sup>", "H₂O at 10⁻⁷"),
        ("m<span style='font-size:0.6em;vertical-align:super'>2</span>", "m²"),
        ("CO<span style='vertical-align: sub !important'>2</span>", "CO₂"),
        ("5<span style='position:relative;top:-0.5em'>2</span>", "5²"),
        ("2<sup style='vertical-align:baseline;position:relative;top:-6px'>8</sup>", "2⁸"),
        ("x<sup>n</sup> + a<sub>i</sub>b + 2<sup><i>k</i>+1</sup>", "x^n + a_(i)b + 2^(k+1)"),
        ("e<sup>x<sup>2</sup></sup> and 10<sup>1.5</sup>", "e^(x²) and 10^(1.5)"),
        ("the 1<sup>st</sup> Brand<sup>™</sup><sup><a href='#n'>[2]</a></sup>", "the 1st Brand™[2]"),
        ("a<sup></sup>b", "ab"),
    ]);
}

#[test]
fn what_is_struck_is_not_read_as_live() {
    check(&[
        ("Due <span style='text-decoration:line-through'>Monday</span> Friday", "Due ~~Monday~~ Friday"),
        ("<span style='TEXT-DECORATION-LINE: underline line-through'>a</span>", "~~a~~"),
        ("<del>a <span style='text-decoration:none'>b</span></del><ins>c</ins>", "~~a b~~c"),
        ("<s style='text-decoration:none'>a</s>", "a"),
        ("<s><p>a</p><p>b</p></s>", "~~a~~\n\n~~b~~"),
        ("<s>x<sup>n</sup></s>", "~~x^n~~"),
        (
            "<style><!-- /* c */ td, span.s1 {text-decoration: line-through} --></style><span class=s1>a</span> b",
            "~~a~~ b",
        ),
        ("<style>@media print { p {display:none} } nav p {display:none}</style><p>a", "a"),
    ]);
    check_both("<s>a<b>b</b></s>", "~~ab~~", "~~a**b**~~");
}

#[test]
fn lists_keep_their_levels() {
    let word_item = |level, label, text| {
        format!(
            "<p class=MsoListParagraph style='text-indent:-.25in;mso-list:l0 level{level} lfo1'><![if !supportLists]>\
             <span><span style='mso-list:Ignore'>{label}<span>&nbsp;&nbsp; </span></span></span><![endif]>{text}<o:p></o:p></p>\n"
        )
    };
    let word =
        [word_item(1, "1.", "a"), word_item(2, "o", "b"), word_item(3, "§", "c"), word_item(1, "2.", "d")];
    check(&[
        ("<ul><li>a</li><ul><li>b</li><ul><li>c</li></ul></ul><li>d</li></ul>", "- a\n  - b\n    - c\n- d"),
        ("<ol start=10><li><p>a</p></li><ul><li><p>b</p></li></ul><li><p>c</ol>", "10. a\n    - b\n11. c"),
        ("<ul><ul><li>a</li></ul><li>b</ul>", "- a\n- b"),
        ("<ul><li aria-level=1>a<li aria-level=2>b</ul><div>after</div>", "- a\n  - b\n\nafter"),
        ("<ol><li data-list=bullet>a<li data-list=bullet class=ql-indent-1>b</ol>", "- a\n  - b"),
        ("<ol reversed start=3><li>a<li value=7>b<li>c</ol>", "3. a\n7. b\n6. c"),
        (
            &format!("<p>before</p>{}<p>after", word.concat()),
            "before\n\n1. a\n   - b\n     - c\n2. d\n\nafter",
        ),
        ("<p style='mso-list:l1 level1'><!--[if !supportLists]-->3)&nbsp; <!--[endif]-->a</p>", "3) a"),
    ]);
    check_both("<ol><li style=list-style-type:lower-roman>x</ol>", "i. x", "1. x");
    check_both("<ol type=a start=2><li>x<li>y</ol>", "b. x\nc. y", "- b. x\n- c. y");
    check_both(
        "<table><tr><td><ul><li>a<li>b</ul><td>c</table>",
        "- a\n- b\tc",
        "| - a<br>- b | c |\n| --- | --- |",
    );
}

#[test]
fn fields_show_their_state() {
    check(&[
        (
            "<ul><li><input type=\"checkbox\" checked> paid<li><input type=checkbox>due</ul>",
            "- [x] paid\n- [ ] due",
        ),
        ("<li><label><input type=checkbox checked=checked></label><div><p>a</p></div>", "- [x] a"),
        (
            "<ul><li role=checkbox aria-checked=true><img alt=checked aria-roledescription=checkbox><p>a</ul>",
            "- [x] a",
        ),
        ("<input type=radio checked>yes<input type=radio>no", "(x) yes ( ) no"),
        ("Size<select><option>S<option selected>M<option>L</select>", "Size M"),
        ("<select><option>S<option>M</select>", "S"),
        ("Name<input value=Kim><input type=password value=no><input type=hidden value=no>", "Name Kim"),
    ]);
}

#[test]
fn a_formula_comes_once_as_tex() {
    let katex = "<span class=katex><span class=katex-mathml style='clip:rect(1px,1px,1px,1px)'><math><semantics>\
        <msup><mi>a</mi><mn>2</mn></msup><annotation encoding='application/x-tex'>a^2 &lt; \\pi_*</annotation>\
        </semantics></math></span><span class=katex-html aria-hidden=true><span>a</span><span>2</span></span></span>";
    let picture =
        r"<img class=mwe-math-fallback-image-inline src=https://a.example/f.svg alt='{\displaystyle x_{1}}'>";
    check(&[
        (&format!("so {katex}."), r"so $a^2 < \pi_*$."),
        (&format!("a<span class=katex-display>{katex}</span>b"), "a\n$$a^2 < \\pi_*$$\nb"),
        (
            &format!(
                "<span class=mwe-math-element><span style=display:none><math><mi>x</mi></math></span>{picture}</span>"
            ),
            "$x_{1}$",
        ),
        (picture, "$x_{1}$"),
        ("<span class=math-inline data-math=x^2><span class=katex>x2</span></span>", "$x^2$"),
        ("<math><msup><mi>x</mi><mi>n</mi></msup><mi>y</mi></math>", "$x^n y$"),
        (
            "<span class=MathJax data-mathml='<math><msqrt><mi>b</mi><mspace/></msqrt></math>'><nobr>b√</nobr></span>",
            r"$\sqrt{b }$",
        ),
        (
            "<span class=sfrac><span style=display:block>1</span><span class=sr-only style=position:absolute>/</span><span style=display:block>2</span></span> cup",
            "1/2 cup",
        ),
        (
            "<math><mfrac><mn>1</mn><msqrt><msup><mi>x</mi><mn>10</mn></msup></msqrt></mfrac></math>",
            r"$\frac{1}{\sqrt{x^{10}}}$",
        ),
        (
            "<span class=MathJax><nobr>x</nobr><span><math><mi>x</mi></math></span></span><script type=math/tex>x</script>",
            "$x$",
        ),
        ("<p><span class=katex><span class=katex-html>x+1</p>y", "x+1\n\ny"),
    ]);
}

#[test]
fn what_is_shown_apart_is_not_joined() {
    check(&[
        ("one<span class=c-mrkdwn__br data-stringify-type=paragraph-break></span>two", "one\n\ntwo"),
        ("one<span style='display:block;height:8px'></span>two", "one\n\ntwo"),
        ("<span style=display:block>one</span>two", "one\ntwo"),
        ("<div>one</div><div><br></div><div>two</div>", "one\n\ntwo"),
        ("<div style=display:flex><span>Total</span><span>12</span></div>", "Total 12"),
        ("<div style='display:flex;flex-direction:column'><span>1</span><span>2</span></div>", "1\n2"),
        ("<span style='margin:0 8px 0 0'>Room 1</span><span>10:42</span>", "Room 1 10:42"),
        ("<span style=display:table-cell>1</span><span style=display:table-cell>2</span>", "1 2"),
        ("<button>Yes</button><button>No</button>.", "Yes No."),
        ("<fieldset><legend>a</legend>b</fieldset>", "a\nb"),
        ("<svg><title>no</title><text>1</text><path/><text>2</text></svg>", "1 2"),
        ("<span style=white-space:pre-line>a   b\n c</span>", "a b\nc"),
    ]);
}

#[test]
fn what_is_shown_together_is_not_parted() {
    check(&[
        ("to <div style=display:inline>you</div>, now", "to you, now"),
        ("<mark style='background:gold;padding:4px'>un</mark>tied", "untied"),
        (
            "<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>を\n読む。a\nb",
            "漢(かん)字(じ)を読む。a b",
        ),
        ("<q>so</q> <img alt=👍 src=https://a.example/e.png><img alt=:tada:>", "“so” 👍:tada:"),
    ]);
}

#[test]
fn what_is_not_shown_is_left_out() {
    for unseen in [
        "<span style='display: none !important'>x</span>",
        "<span style=visibility:hidden>x</span>",
        "<span style=opacity:0>x</span>",
        "<span style=font-size:0px>x</span>",
        "<span style='position:absolute;left:-10000px'>x</span>",
        "<span style='clip:rect(0px, 0px, 0px, 0px)'>x</span>",
        "<div style='max-height:0;overflow:hidden'>x</div>",
        "<span class=sr-only>x</span>",
        "<style>.h{display:none}</style><span class=h>x</span>",
        "<dialog>x</dialog><video>x</video><datalist><option>x</datalist>",
        "<span hidden><math><mi>x</mi></math></span>",
    ] {
        check(&[(&format!("a{unseen}b"), "ab")]);
    }
    check(&[
        ("<span style=visibility:hidden>x<span style=visibility:visible>a</span></span>", "a"),
        ("<div style=font-size:0><span style=font-size:14px>a</span></div>", "a"),
        (
            "<details><summary>a</summary>x<p>x</p></details><details open><summary>b</summary>c</details>",
            "a\nb\nc",
        ),
    ]);
}

#[test]
fn what_only_looks_hidden_is_kept() {
    for shown in [
        "<table><tr><td style='height:1px;overflow:hidden'>a</table>",
        "<div style='height:0;padding-bottom:56%;overflow:hidden'>a</div>",
        "<div style=font-size:0><font size=3>a</font></div>",
        "<style>.a{display:none}@media screen{.a{display:block}}</style><p class=a>a",
        "<span class='sr-only sm:not-sr-only' style=position:static>a</span>",
        "<p style=display:none>x<blockquote></blockquote>a",
    ] {
        check(&[(shown, "a")]);
    }
}

#[test]
fn words_own_spellings_are_read() {
    let equation = "<m:oMath><m:f><m:fPr><span><m:ctrlPr></m:ctrlPr></span></m:fPr><m:num><i><m:r>1</m:r></i></m:num><m:den><m:sSup>\
        <m:e><m:d><m:dPr><m:begChr m:val='['/><m:endChr m:val=']'/></m:dPr><m:e><m:r>x</m:r></m:e></m:d></m:e><m:sup><m:r>2</m:r></m:sup></m:sSup></m:den></m:f></m:oMath>";
    let with_picture = format!(
        "so <!--[if gte msEquation 12]>{equation}<![endif]--><![if !msEquation]><img src=file:///a.png><![endif]>."
    );
    check(&[
        (&with_picture, r"so $\frac{1}{{[x]}^2}$."),
        ("5 <span style='font-family:Symbol'>m</span>g <font face=Symbol>£</font> 6", "5 μg ≤ 6"),
        ("10<span style='position:relative;top:-4.0pt;mso-text-raise:4.0pt'>3</span>", "10³"),
        ("<p style='mso-list:l0 level1'><span style=mso-list:Ignore>☐</span>a", "- ☐ a"),
    ]);
}

#[test]
fn a_table_inside_a_layout_keeps_its_columns() {
    let page = "<table><tr><td>Receipt<table><tr><th>Item<th>Count<th>Price<tr><td>Pen<td><td>5</table>Thanks</table>";
    let table = "| Item | Count | Price |\n| --- | --- | --- |\n| Pen |  | 5 |";
    check_both(
        page,
        "Receipt\n\nItem\tCount\tPrice\nPen\t\t5\n\nThanks",
        &format!("Receipt\n\n{table}\n\nThanks"),
    );
}

#[test]
fn code_keeps_its_marks() {
    check_both("<pre>a <del>b</del> 10<sup>2</sup></pre>", "a ~~b~~ 10²", "```\na ~~b~~ 10²\n```");
}

#[test]
fn text_is_not_taken_for_markdown() {
    check_both(
        "# 1<br>&gt; 5<br>- 3<br>1986. So<br>---",
        "# 1\n> 5\n- 3\n1986. So\n---",
        "\\# 1\n\\> 5\n\\- 3\n1986\\. So\n\\---",
    );
    check_both("10~20 or 30~40 &amp;lt;", "10~20 or 30~40 &lt;", "10\\~20 or 30\\~40 \\&lt;");
    check_both("<a href=u>a]b</a> <a href=v><img src=i alt=c></a>", "a]b", "[a\\]b](u) [![c](i)](v)");
    check_both("Hi!<a href=https://a.example>x</a>", "Hi!x", "Hi\\![x](https://a.example)");
}

#[test]
fn a_markdown_write_loses_nothing() {
    for (markdown, text) in [
        ("[guide](https://example.com/g) on Vec<u8>", "guide (https://example.com/g) on Vec<u8>"),
        (
            "<https://a.example/> ![chart](https://a.example/c.png)",
            "https://a.example/ chart (https://a.example/c.png)",
        ),
        ("Map<String, Object> and <b>, but x<sup>2</sup><br>y", "Map<String, Object> and <b>, but x²\ny"),
        ("<Config>\n<script>go()</script>", "<Config>\n<script>go()</script>"),
        (r"vector<std::string> and $x^*+y^*$ $\{a\}$", r"vector<std::string> and $x^*+y^*$ $\{a\}$"),
        ("Use <b> or <img> as in <b>x</b>", "Use <b> or <img> as in x"),
        ("- [x] ~~old~~ new", "- [x] ~~old~~ new"),
        ("<details><summary>a</summary>b</details>", "a\nb"),
        ("a[^n]\n\n[^n]: note", "a¹\n\n¹\n\nnote"),
    ] {
        let content = Content::from_value(Format::Markdown, markdown.into()).unwrap();
        assert_eq!(content.text(), text);
    }
    let content = Content::from_value(Format::Markdown, "Vec<u8>".into()).unwrap();
    assert_eq!(content.get(Format::Html).unwrap().bytes, "<p>Vec&lt;u8></p>\n");
}

#[test]
fn rtf_reads_by_its_fonts_and_marks() {
    let fonts = r"\ansi\ansicpg1252\deff1{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}\f2\fcharset128 C;\f3\fcharset2 Symbol;}";
    for (body, text) in [
        (r"\'cc\'e8\'f0", "Мир"),
        (r"\f0\'e9{\f1\'e9}\'e9\plain\'e9", "éйéй"),
        (r"\f2\'93\'fa\'96\'7b {\f3\'b7}", "日本 •"),
        (r"10{\super 3} H\sub 2\nosupersub O x{\super n}y", "10³ H₂O x^(n)y"),
        (r"5 {\f3 m}g {\f3\'b3\u-3987?} 10{\up6 3}", "5 μg ≥μ 10³"),
        (r"a{\*\footnote note}b{\shp{\*\shpinst{\sp{\sn x}}{\shptxt box}}}", "a[note]b\nbox"),
        (r"{\object{\*\objdata 00}{\result shown}}{\header{\*\shptxt no}}", "shown"),
        (r"\strike a\par b\strike0  c{\v unseen}", "~~a~~\n~~b~~ c"),
    ] {
        let rtf = Representation::new(Encoding::Rtf, format!(r"{{\rtf1{fonts}{body}}}"));
        assert_eq!(Content::from_iter([rtf]).text(), text, "{body}");
    }
}

/// A converter that is quadratic in any of these would not end.
#[test]
fn deep_and_hostile_input_gives_a_bounded_output() {
    let pieces = [
        "<sup>x",
        "<sup>x</sup>",
        "<s>x<b>",
        "<ul><li>x",
        "<ul>",
        "<li aria-level=30>x",
        "<math><mfrac><mi>{",
        "<span class=katex>x",
        "<blockquote>x<br>",
        "<table><tr><td>x",
        "<select><option>  ",
        "<style>a{}</style>",
        "<ol type=i start=3888><li>x",
        "<p style='mso-list:l0 level9'>x",
        "<input type=checkbox>",
        "</p>",
        "<table><tr><td>x<table>",
        "<pre><s>x<sup>y",
        "&amp;",
        "[",
    ];
    for piece in pieces {
        let page = piece.repeat(200_000 / piece.len());
        assert!(html::to_text(&page).len() < 10 * page.len(), "{piece}");
        assert!(html::to_markdown(&page).map_or(0, |markdown| markdown.len()) < 10 * page.len(), "{piece}");
        let written = Content::from_value(Format::Markdown, page.clone().into()).unwrap();
        assert!(written.size() < 20 * page.len(), "{piece}");
    }
}
