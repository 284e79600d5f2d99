//! The terminal, taken over for a while.

use std::io::{self, BufWriter, IsTerminal, Write};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};

/// Gives the terminal back when it is dropped.
pub struct Screen(pub Terminal<CrosstermBackend<Box<dyn Write>>>);

impl Screen {
    /// It draws on standard error where the choice goes to a pipe.
    pub fn enter() -> io::Result<Self> {
        let output: Box<dyn Write> = if io::stdout().is_terminal() {
            Box::new(io::stdout())
        } else {
            Box::new(BufWriter::new(io::stderr()))
        };
        let mut screen = Self(Terminal::new(CrosstermBackend::new(output))?);
        enable_raw_mode()?;
        execute!(screen.0.backend_mut(), EnterAlternateScreen)?;
        // Pasted text must never act as keys.
        drop(execute!(screen.0.backend_mut(), EnableBracketedPaste));
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        drop(execute!(self.0.backend_mut(), DisableBracketedPaste));
        drop(self.0.show_cursor());
        drop(execute!(self.0.backend_mut(), LeaveAlternateScreen));
        drop(disable_raw_mode());
    }
}
