//! A frame's controls, as a screen reader gets them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use accesskit::{Action, Live, Node, NodeId, Rect, Role, TreeId, TreeInfo, TreeUpdate};

use crate::APP_ID;
use crate::input::Click;
use crate::paint::Control;

const WINDOW: NodeId = NodeId(0);
const LIST: NodeId = NodeId(1);

/// A control keeps its id from frame to frame, and a row with another text is another control.
pub fn id_of(control: &Control<Click>) -> NodeId {
    let identity = (control.role as u8, &control.name, format!("{:?}", control.click));
    NodeId(BuildHasherDefault::<DefaultHasher>::default().hash_one(identity))
}

pub fn tree(controls: &[Control<Click>], scale: f64) -> TreeUpdate {
    let mut window = Node::new(Role::Window);
    window.set_label(APP_ID);
    let mut list = Node::new(Role::ListBox);
    list.set_label("Rows");
    let mut nodes: Vec<(NodeId, Node)> = Vec::new();
    for control in controls.iter().filter(|control| !control.name.is_empty()) {
        let id = id_of(control);
        if nodes.iter().any(|(known, _)| *known == id) {
            continue;
        }
        let mut node = node_of(control, scale);
        if let Some(value) = &control.value {
            let run_id = NodeId(id.0.wrapping_add(1));
            node.push_child(run_id);
            nodes.push((run_id, text_run(value)));
        }
        if control.role == Role::ListBoxOption {
            list.push_child(id)
        } else {
            window.push_child(id)
        }
        nodes.push((id, node));
    }
    if !list.children().is_empty() {
        window.push_child(LIST);
        nodes.push((LIST, list));
    }
    nodes.push((WINDOW, window));
    // What was drawn last lies on top: a menu's item, a question's field, or else the selected row.
    let has_focus = |control: &&Control<Click>| control.is_active && control.role != Role::Tab;
    let focus = controls.iter().rfind(has_focus).map_or(WINDOW, id_of);
    TreeUpdate { nodes, tree: Some(TreeInfo::new(WINDOW)), tree_id: TreeId::ROOT, focus }
}

fn node_of(control: &Control<Click>, scale: f64) -> Node {
    let mut node = Node::new(control.role);
    let area = control.area.scale_from_origin(scale);
    node.set_bounds(Rect::new(area.x0, area.y0, area.x1, area.y1));
    match control.role {
        Role::Label => node.set_value(&*control.name),
        _ => node.set_label(&*control.name),
    }
    match control.role {
        Role::ListBoxOption | Role::Tab | Role::MenuItem => node.set_selected(control.is_active),
        Role::Alert => node.set_live(Live::Assertive),
        Role::Status => node.set_live(Live::Polite),
        _ => {}
    }
    if control.click.is_some() {
        node.add_action(Action::Click);
        node.add_action(Action::Focus);
    }
    node
}

fn text_run(text: &str) -> Node {
    let mut run = Node::new(Role::TextRun);
    run.set_value(text);
    run.set_character_lengths(Vec::from_iter(text.chars().map(|c| c.len_utf8() as u8)));
    run
}
