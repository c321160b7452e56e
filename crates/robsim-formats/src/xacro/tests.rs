use std::path::Path;

use robsim_base::Rng;

use super::*;

const GOOD: &str = r#"<!DOCTYPE robot [<!ENTITY two "2"> <!ENTITY part '<b c="&two;"/>'>]>
<robot name="$(arg name)" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="name" default="é & $(eval 1 + (2 * 3))"/>
  <xacro:property name="sizes" value="${[x ** &two; / 4 for x in range(3) if x]}"/>
  <xacro:property name="form" value="{0:>5.1f}|{n:03d}"/>
  <xacro:macro name="m" params="n:=^|${1 + 1} s:='a b' *block">
    <xacro:if value="${n > 0 and s[::-1] != 'é'}">
      <link name="${'%s_%02d' % (s.split()[-1], n)}"><xacro:insert_block name="block"/></link>
      <xacro:m n="${n - 1}"><a>${sizes.pop(0) // 0.2}</a></xacro:m>
    </xacro:if>
  </xacro:macro>
  <xacro:m>&part;</xacro:m>
  <xacro:element xacro:name="e"><xacro:attribute name="f" value="${form.format(pi, n=7)}"/>$${x}</xacro:element>
  <g h="${sorted(dict(a=round(2.5, 0), b=-7 % 3).items(), key=lambda p: -p[1])}"/>
</robot>"#;

fn expansion(text: &str) -> (Option<String>, Vec<Diagnostic>) {
    let (settings, faults) = (Settings::default(), Faults::default());
    let expanded = expand(&Source::new("file", text), &Lookup::new(Path::new(""), &settings), &faults);
    (expanded.map(|source| source.text().replace('\n', "")), faults.list())
}

#[test]
fn expands_to_exact_text() {
    let wanted = concat!(
        r#"<robot name="é &amp; 7"><link name="b_02"><b c="2"/></link><link name="b_01"><a>1.0</a></link>"#,
        r#"<e f="  3.1|007">${x}</e><g h="[('a', 2.0), ('b', 2)]"/></robot>"#
    );
    assert_eq!(expansion(GOOD).0.as_deref(), Some(wanted));
}

#[test]
fn cdata_is_not_expanded() {
    let (text, _) = expansion("<robot a='${1}'><b><![CDATA[${x} & <]]></b></robot>");
    assert_eq!(text.as_deref(), Some(r#"<robot a="1"><b>${x} &amp; &lt;</b></robot>"#));
}

#[test]
fn the_contents_show_whether_a_file_is_xacro() {
    let uses = |text: &str| is_used(&Source::new("robot.urdf", text));
    assert!(uses("<robot><xacro:arm/></robot>") && uses("<robot><origin rpy='${pi} 0 0'/></robot>"));
    assert!(!uses("<robot xmlns:xacro='x'><!-- <xacro:arm a='${b}'/> --><gazebo><a b='${c}'/></gazebo></robot>"));
}

#[test]
fn a_package_that_only_gazebo_needs_may_be_missing() {
    let (text, faults) = expansion("<robot><link name='${1}'/><gazebo>$(find absent_package)/a</gazebo></robot>");
    assert!(text.is_some_and(|text| text.contains("package://absent_package/a")));
    assert!(faults[0].to_string().starts_with("file:1:35: warning: the package `absent_package`"));
}

#[test]
fn a_failed_include_does_not_echo_in_every_name_that_it_would_define() {
    let (_, faults) = expansion("<robot><xacro:include filename='absent'/><xacro:arm/><link name='${a}'/></robot>");
    assert_eq!(faults.len(), 1);
}

#[test]
fn a_mutated_file_expands_or_has_a_fault_with_a_place() {
    let letters: Vec<char> = GOOD.chars().collect();
    let mut rng = Rng::new(1, "xacro");
    for _ in 0..3000 {
        let mut text = letters.clone();
        for _ in 0..=rng.index(3) {
            let (at, from) = (rng.index(text.len()), rng.index(letters.len() - 8));
            let end = (at + rng.index(3)).min(text.len());
            text.splice(at..end, letters[from..from + rng.index(5)].iter().copied());
        }
        let text: String = text.into_iter().collect();
        let (expanded, faults) = expansion(&text);
        assert!(expanded.is_some() || !faults.is_empty(), "{text}");
        assert!(faults.iter().all(|fault| fault.location.is_some() && !fault.render(false).is_empty()), "{text}");
    }
}
