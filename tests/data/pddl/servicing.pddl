; An arm moves modules between bays. A bay's bolt must be loose for that, and only a bolted module gives power.
(define (domain servicing)
  (:requirements :adl :action-costs)
  (:types bay module)
  (:predicates
    (at ?b - bay)
    (in ?m - module ?b - bay)
    (holding ?m - module)
    (bolted ?b - bay)
    (working ?m - module)
    (powered ?b - bay))
  (:functions (total-cost) - number (distance ?from ?to - bay) - number)

  (:action move
    :parameters (?from ?to - bay)
    :precondition (and (at ?from) (not (= ?from ?to)))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (distance ?from ?to))))

  (:action loosen
    :parameters (?b - bay)
    :precondition (and (at ?b) (bolted ?b))
    :effect (and (not (bolted ?b)) (not (powered ?b)) (increase (total-cost) 2)))

  (:action tighten
    :parameters (?b - bay)
    :precondition (and (at ?b) (not (bolted ?b)))
    :effect (and (bolted ?b)
                 (forall (?m - module) (when (and (in ?m ?b) (working ?m)) (powered ?b)))
                 (increase (total-cost) 2)))

  (:action take
    :parameters (?m - module ?b - bay)
    :precondition (and (at ?b) (in ?m ?b) (not (bolted ?b)) (forall (?other - module) (not (holding ?other))))
    :effect (and (holding ?m) (not (in ?m ?b)) (increase (total-cost) 1)))

  (:action insert
    :parameters (?m - module ?b - bay)
    :precondition (and (at ?b) (holding ?m) (not (bolted ?b)) (not (exists (?other - module) (in ?other ?b))))
    :effect (and (in ?m ?b) (not (holding ?m)) (increase (total-cost) 1))))
