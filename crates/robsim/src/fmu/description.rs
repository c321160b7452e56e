//! `modelDescription.xml`.

use std::collections::BTreeSet;

use robsim_base::display::printable;
use robsim_scenario::Scenario;
use robsim_sim::Channel;

use super::IDENTIFIER;

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace(['\n', '\t'], " ")
}

/// As Modelica spells it, which importers know.
fn unit(channel: &Channel) -> String {
    channel.kind.unit().replace('*', ".").replace('^', "").replace("ohm", "Ohm")
}

pub(super) fn write(
    scenario: &Scenario,
    token: &str,
    (inputs, starts): (&[Channel], &[f64]),
    outputs: &[Channel],
) -> String {
    let (manifest, version) = (&scenario.manifest, env!("CARGO_PKG_VERSION"));
    let (name, title, step) = (escaped(&manifest.name), escaped(&manifest.title), manifest.step);
    let units: BTreeSet<String> =
        inputs.iter().chain(outputs).map(unit).filter(|own| !own.is_empty()).chain(["s".into()]).collect();
    let units: String = units.iter().map(|own| format!("    <Unit name=\"{own}\"/>\n")).collect();
    let roles = starts
        .iter()
        .map(|own| format!("causality=\"input\" start=\"{own:?}\""))
        .chain(std::iter::repeat("causality=\"output\"".into()));
    let variables = inputs.iter().chain(outputs).zip(roles).zip(1..).map(|((own, role), number): (_, usize)| {
        let unit =
            Some(unit(own)).filter(|own| !own.is_empty()).map(|own| format!(" unit=\"{own}\"")).unwrap_or_default();
        format!("    <Float64 name=\"{}\" valueReference=\"{number}\" {role}{unit}/>\n", escaped(&own.path))
    });
    let (variables, numbers): (String, _) = (variables.collect(), || (1..=outputs.len()).map(|own| own + inputs.len()));
    // An output is as it was at the end of the last step, so a loop around the unit is no algebraic loop.
    let structure = numbers().map(|own| format!("    <Output valueReference=\"{own}\" dependencies=\"\"/>\n"));
    let structure: String =
        structure.chain(numbers().map(|own| format!("    <InitialUnknown valueReference=\"{own}\"/>\n"))).collect();
    let stop = if manifest.duration > 0.0 { format!(" stopTime=\"{}\"", manifest.duration) } else { String::new() };
    let (can_be_copied, period) = (scenario.links.is_empty(), scenario.recording_period.seconds());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="{name}" description="{title}" instantiationToken="{token}"
  generationTool="robsim {version}" variableNamingConvention="flat">
  <CoSimulation modelIdentifier="{IDENTIFIER}" canHandleVariableCommunicationStepSize="true"
    canGetAndSetFMUState="{can_be_copied}" fixedInternalStepSize="{step}"/>
  <UnitDefinitions>
{units}  </UnitDefinitions>
  <LogCategories>
    <Category name="logStatusError"/>
  </LogCategories>
  <DefaultExperiment startTime="0"{stop} stepSize="{period}"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent" unit="s"/>
{variables}  </ModelVariables>
  <ModelStructure>
{structure}  </ModelStructure>
</fmiModelDescription>
"#
    )
}
