//! The JSON that CLBlast's tuners write.
