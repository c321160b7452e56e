//! What each federate says of its model, in an object of the class `Model`.

use std::collections::BTreeMap;

use super::{Claim, Federate, Node};
use crate::connection::{Failure, Patience};
use crate::fom::{Content, PRIVILEGE};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub fidelity: String,
    pub validity: String,
    pub step: f64,
    /// Whether it has ever been outside that range.
    pub has_strayed: bool,
}

/// What the names of these objects start with.
pub(super) const MODELS: &str = "model/";

impl Federate {
    /// By federate, with those that have left.
    pub fn models(&self) -> &BTreeMap<String, Model> {
        &self.models
    }

    /// The class, and its `Fidelity`, `Validity`, `TimeStep` and `IsValid`.
    fn model_class(&self) -> Option<(usize, [usize; 4])> {
        let (fom, class) = (&self.terms.fom, self.terms.fom.class("Model")?);
        let all = ["Fidelity", "Validity", "TimeStep", "IsValid"].map(|own| fom.attribute(class, own));
        Some((class, [all[0]?, all[1]?, all[2]?, all[3]?]))
    }

    pub(super) fn publish_model(&mut self, patience: Patience) -> Result<(), Failure> {
        let (Some((class, attributes)), own) = (self.model_class(), self.terms.model.clone()) else { return Ok(()) };
        self.models.insert(self.terms.name.clone(), own.clone());
        let contents = [
            Content::Text(own.fidelity),
            Content::Text(own.validity),
            Content::Numbers(vec![own.step]),
            Content::Numbers(vec![1.0]),
        ];
        let encoded = |(own, content): (usize, Content)| Some((own, self.terms.fom.encoding(own).encode(&content)?));
        let values = attributes.into_iter().zip(contents).filter_map(encoded).collect();
        let nodes = attributes.into_iter().chain([PRIVILEGE]).map(|own| (own, Node::Output)).collect();
        self.claim(&format!("{MODELS}{}", self.terms.name), Claim { class, nodes, creates: true, values }, patience)
    }

    /// Whether its model is within its range of validity now.
    pub fn set_valid(&mut self, is_valid: bool) {
        let Some((_, [.., attribute])) = self.model_class() else { return };
        self.models.get_mut(&self.terms.name).into_iter().for_each(|own| own.has_strayed |= !is_valid);
        self.set(&format!("{MODELS}{}", self.terms.name), attribute, u32::from(is_valid).to_be_bytes().into());
    }

    pub(super) fn read_model(&mut self, federate: String) -> Option<()> {
        let (attributes, object) = (self.model_class()?.1, self.objects.get(&format!("{MODELS}{federate}"))?);
        let (model, contents) = (
            self.models.entry(federate).or_default(),
            attributes.map(|own| Some(self.terms.fom.encoding(own).decode(object.values.get(&own)?))),
        );
        if let [Some(Content::Text(fidelity)), Some(Content::Text(validity)), Some(Content::Numbers(step)), is_valid] =
            contents
        {
            let has_strayed = model.has_strayed || is_valid == Some(Content::Numbers(vec![0.0]));
            *model = Model { fidelity, validity, step: step[0], has_strayed };
        }
        Some(())
    }
}
