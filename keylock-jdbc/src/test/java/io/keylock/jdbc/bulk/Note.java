package io.keylock.jdbc.bulk;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "note")
class Note {
    @Id
    int id;

    Note() {}

    Note(int id) {
        this.id = id;
    }
}
