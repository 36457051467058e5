struct Socket;

#[diagnose::diagnose(show(socket))]
fn send(socket: &mut Socket) {
    let _ = socket;
}

fn main() {
    send(&mut Socket);
}
